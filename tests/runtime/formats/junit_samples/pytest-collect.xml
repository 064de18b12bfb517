<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="0" skipped="0" tests="1" time="0.165" timestamp="2026-12-25T18:49:38.189274+00:00"><testcase classname="" name="test_collect" time="0.000"><error message="collection failure">ImportError while importing test module 'test_collect.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
test_collect.py:1: in &lt;module&gt;
    import absent_module
E   ModuleNotFoundError: No module named 'absent_module'</error></testcase></testsuite></testsuites>