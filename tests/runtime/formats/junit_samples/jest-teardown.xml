<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="1" failures="0" errors="0" time="0.501">
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-25T18:49:56" time="0.46" tests="1">
    <testcase classname=" passes" name=" passes" time="0.002">
    </testcase>
    <testcase classname=" Test execution failure: could be caused by test hooks like &apos;afterAll&apos;." name=" Test execution failure: could be caused by test hooks like &apos;afterAll&apos;." time="0">
      <failure>{&quot;message&quot;:&quot;&quot;,&quot;stack&quot;:&quot;Error: lock left behind&quot;}</failure>
    </testcase>
  </testsuite>
</testsuites>