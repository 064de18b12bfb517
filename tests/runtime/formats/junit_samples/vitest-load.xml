<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="2" failures="1" errors="0" time="0.002195089">
    <testsuite name="load.test.js" timestamp="2026-12-25T18:49:43.403Z" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="load.test.js" name="load.test.js" time="0">
            <failure message="Cannot find module &apos;./absent&apos;
Require stack:
- load.test.js" type="Error">
Error: Cannot find module &apos;./absent&apos;
Require stack:
- load.test.js
 ❯ load.test.js:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;MODULE_NOT_FOUND&apos;, requireStack: [ &apos;load.test.js&apos; ] }
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="ok.test.js" timestamp="2026-12-25T18:49:43.413Z" tests="1" failures="0" errors="0" skipped="0" time="0.002195089">
        <testcase classname="ok.test.js" name="passes" time="0.000981577">
        </testcase>
    </testsuite>
</testsuites>
