<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="3" skipped="0" tests="4" time="0.046" timestamp="2026-12-25T18:49:36.646437+00:00"><testcase classname="test_sub" name="test_sub" time="0.027"><failure message="assert 1 == 0">test_sub.py:3: in test_sub
    with subtests.test(i=i): assert i==0
                             ^^^^^^^^^^^
E   assert 1 == 0</failure><failure message="assert 2 == 0">test_sub.py:3: in test_sub
    with subtests.test(i=i): assert i==0
                             ^^^^^^^^^^^
E   assert 2 == 0</failure><failure message="contains 2 failed subtests">contains 2 failed subtests</failure></testcase></testsuite></testsuites>