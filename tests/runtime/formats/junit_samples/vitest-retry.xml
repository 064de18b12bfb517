<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="1" failures="1" errors="0" time="0.011936543">
    <testsuite name="retry.test.js" timestamp="2026-12-25T18:49:51.755Z" tests="1" failures="1" errors="0" skipped="0" time="0.011936543">
        <testcase classname="retry.test.js" name="never" time="0.010836644">
            <failure message="expected 1 to be 9 // Object.is equality" type="AssertionError">
AssertionError: expected 1 to be 9 // Object.is equality

- Expected
+ Received

- 9
+ 1

 ❯ retry.test.js:1:50
            </failure>
            <failure message="expected 2 to be 9 // Object.is equality" type="AssertionError">
AssertionError: expected 2 to be 9 // Object.is equality

- Expected
+ Received

- 9
+ 2

 ❯ retry.test.js:1:50
            </failure>
            <failure message="expected 3 to be 9 // Object.is equality" type="AssertionError">
AssertionError: expected 3 to be 9 // Object.is equality

- Expected
+ Received

- 9
+ 3

 ❯ retry.test.js:1:50
            </failure>
        </testcase>
    </testsuite>
</testsuites>
