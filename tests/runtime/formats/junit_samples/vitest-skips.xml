<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="2" failures="0" errors="0" time="0">
    <testsuite name="skips.test.js" timestamp="2026-12-25T18:49:46.886Z" tests="2" failures="0" errors="0" skipped="2" time="0">
        <testcase classname="skips.test.js" name="todo" time="0">
            <skipped/>
        </testcase>
        <testcase classname="skips.test.js" name="skipped" time="0">
            <skipped/>
        </testcase>
    </testsuite>
</testsuites>
