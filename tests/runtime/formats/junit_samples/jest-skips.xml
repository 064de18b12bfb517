<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="1" failures="0" errors="0" time="0.513">
  <testsuite name="undefined" errors="0" failures="0" skipped="1" timestamp="2026-12-25T18:49:58" time="0.461" tests="1">
    <testcase classname=" todo" name=" todo" time="0">
    </testcase>
    <testcase classname=" skipped" name=" skipped" time="0">
      <skipped/>
    </testcase>
  </testsuite>
</testsuites>