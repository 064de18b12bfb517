<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="1" time="0.046" timestamp="2026-12-25T18:49:35.971531+00:00"><testcase classname="test_retry" name="test_never" time="0.001" /><testcase classname="test_retry" name="test_never" time="0.001" /><testcase classname="test_retry" name="test_never" time="0.000"><failure message="assert False">test_retry.py:3: in test_never
    def test_never(): assert False
                      ^^^^^^^^^^^^
E   assert False</failure></testcase></testsuite></testsuites>