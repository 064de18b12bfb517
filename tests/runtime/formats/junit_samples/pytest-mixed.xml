<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="3" failures="3" skipped="2" tests="10" time="0.089" timestamp="2026-12-25T18:49:34.276976+00:00"><testcase classname="test_mixed" name="test_passes" time="0.001" /><testcase classname="test_mixed" name="test_fails" time="0.001"><failure message="AssertionError: #x1B[31mred#x1B[0m &lt;b&gt;text&lt;/b&gt;&#10;assert 1 == 2">test_mixed.py:9: in test_fails
    def test_fails(): assert 1 == 2, "\x1b[31mred\x1b[0m &lt;b&gt;text&lt;/b&gt;"
                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
E   AssertionError: #x1B[31mred#x1B[0m &lt;b&gt;text&lt;/b&gt;
E   assert 1 == 2</failure></testcase><testcase classname="test_mixed" name="test_setup" time="0.001"><error message="failed on setup with &quot;RuntimeError: no database&quot;">test_mixed.py:3: in bad_setup
    def bad_setup(): raise RuntimeError("no database")
                     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
E   RuntimeError: no database</error></testcase><testcase classname="test_mixed" name="test_teardown" time="0.001"><error message="failed on teardown with &quot;RuntimeError: lock left behind&quot;">test_mixed.py:7: in bad_teardown
    raise RuntimeError("lock left behind")
E   RuntimeError: lock left behind</error></testcase><testcase classname="test_mixed" name="test_fails_then_teardown" time="0.000"><failure message="assert False">test_mixed.py:12: in test_fails_then_teardown
    def test_fails_then_teardown(bad_teardown): assert False
                                                ^^^^^^^^^^^^
E   assert False</failure></testcase><testcase classname="test_mixed" name="test_fails_then_teardown" time="0.000"><error message="failed on teardown with &quot;RuntimeError: lock left behind&quot;">test_mixed.py:7: in bad_teardown
    raise RuntimeError("lock left behind")
E   RuntimeError: lock left behind</error></testcase><testcase classname="test_mixed" name="test_skipped" time="0.000"><skipped type="pytest.skip" message="later">test_mixed.py:13: later</skipped></testcase><testcase classname="test_mixed" name="test_xfail" time="0.000"><skipped type="pytest.xfail" message="" /></testcase><testcase classname="test_mixed" name="test_strict_xpass" time="0.000"><failure message="[XPASS(strict)] ">[XPASS(strict)] </failure></testcase><testcase classname="test_mixed.TestNested" name="test_word[\xe9]" time="0.001" /></testsuite></testsuites>