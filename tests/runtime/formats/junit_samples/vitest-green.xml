<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="2" failures="0" errors="0" time="0.011089227">
    <testsuite name="green.test.js" timestamp="2026-12-25T18:49:50.100Z" tests="2" failures="0" errors="0" skipped="0" time="0.011089227">
        <testcase classname="green.test.js" name="second try" time="0.009175284">
        </testcase>
        <testcase classname="green.test.js" name="known" time="0.000911626">
        </testcase>
    </testsuite>
</testsuites>
