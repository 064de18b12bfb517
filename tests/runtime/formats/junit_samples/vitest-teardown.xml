<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="2" failures="1" errors="0" time="0.009152762">
    <testsuite name="teardown.test.js" timestamp="2026-12-25T18:49:44.909Z" tests="2" failures="1" errors="0" skipped="0" time="0.009152762">
        <testcase classname="teardown.test.js" name="passes" time="0.001448611">
        </testcase>
        <testcase classname="teardown.test.js" name="teardown.test.js" time="0.009152762">
            <failure message="lock left behind" type="Error">
Error: lock left behind
 ❯ teardown.test.js:1:44
            </failure>
        </testcase>
    </testsuite>
</testsuites>
