<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="7" failures="3" errors="0" time="0.013741522">
    <testsuite name="mixed.test.js" timestamp="2026-12-25T18:49:41.283Z" tests="7" failures="3" errors="0" skipped="3" time="0.013741522">
        <testcase classname="mixed.test.js" name="outer &gt; inner &gt; passes" time="0.000895085">
        </testcase>
        <testcase classname="mixed.test.js" name="outer &gt; inner &gt; fails [31min red[0m" time="0.010031888">
            <failure message="expected { a: 1 } to deeply equal { a: 2 }" type="AssertionError">
AssertionError: expected { a: 1 } to deeply equal { a: 2 }

- Expected
+ Received

  {
-   &quot;a&quot;: 2,
+   &quot;a&quot;: 1,
  }

 ❯ mixed.test.js:3:62
            </failure>
        </testcase>
        <testcase classname="mixed.test.js" name="throws colour" time="0.000797032">
            <failure message="[31mred[0m &lt;b&gt;text&lt;/b&gt;  " type="Error">
Error: red &lt;b&gt;text&lt;/b&gt;  
 ❯ mixed.test.js:5:37
            </failure>
        </testcase>
        <testcase classname="mixed.test.js" name="skipped" time="0">
            <skipped/>
        </testcase>
        <testcase classname="mixed.test.js" name="todo" time="0">
            <skipped/>
        </testcase>
        <testcase classname="mixed.test.js" name="setup &gt; needs it" time="0">
            <skipped/>
        </testcase>
        <testcase classname="mixed.test.js" name="setup" time="0.000644386">
            <failure message="no database" type="Error">
Error: no database
 ❯ mixed.test.js:8:51
            </failure>
        </testcase>
    </testsuite>
</testsuites>
