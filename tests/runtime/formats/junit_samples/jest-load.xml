<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="1" failures="0" errors="1" time="0.418">
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-25T18:50:01" time="0.281" tests="1">
    <testcase classname=" passes" name=" passes" time="0.009">
    </testcase>
  </testsuite>
  <testsuite name="j/load.test.js" errors="1" failures="0" skipped="0" timestamp="1970-01-01T00:00:00" time="0" tests="0">
    <testcase classname="Test suite failed to run" name="j/load.test.js" time="0">
      <error>  ● Test suite failed to run

    Cannot find module &apos;./absent&apos; from &apos;j/load.test.js&apos;

    &gt; 1 | require(&apos;./absent&apos;); test(&apos;a&apos;,()=&gt;{})
        |                    ^
      2 |

</error>
    </testcase>
    <testcase classname="Test suite failed to run" name="j/load.test.js" time="0">
      <failure>{&quot;code&quot;:&quot;MODULE_NOT_FOUND&quot;,&quot;hint&quot;:&quot;&quot;,&quot;requireStack&quot;:[&quot;load.test.js&quot;],&quot;siblingWithSimilarExtensionFound&quot;:false,&quot;moduleName&quot;:&quot;./absent&quot;,&quot;_originalMessage&quot;:&quot;Cannot find module &apos;./absent&apos; from &apos;j/load.test.js&apos;&quot;}</failure>
    </testcase>
  </testsuite>
</testsuites>