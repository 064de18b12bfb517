<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="2" failures="0" errors="0" time="0.466">
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-25T18:50:00" time="0.421" tests="2">
    <testcase classname=" second try" name=" second try" time="0">
    </testcase>
    <testcase classname=" known" name=" known" time="0.001">
    </testcase>
  </testsuite>
</testsuites>