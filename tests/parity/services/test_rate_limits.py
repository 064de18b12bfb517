from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from parity.models import RateCount
from parity.services.rate_limits import RateLimiter


def test_a_quiet_caller_costs_no_query(db, django_assert_num_queries, settings):
    limiter = RateLimiter(lambda: 0)
    with django_assert_num_queries(0):
        assert not any(limiter.count("poller", settings.API_RATE_LIMIT) for _ in range(60))


def test_a_burst_of_pushes_and_polls_stays_under_the_default(db, settings):
    limiter = RateLimiter(lambda: 0)
    assert not any(limiter.count("ci", settings.API_RATE_LIMIT) for _ in range(5000))


def test_separate_limiters_share_one_limit_to_within_a_percent_each(transactional_db):
    def admitted(_):
        limiter = RateLimiter(lambda: 0)
        try:
            return sum(not limiter.count("ci", 1000) for _ in range(1000))
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert 1000 <= sum(pool.map(admitted, range(4))) <= 1040


def test_the_count_starts_afresh_each_minute_and_old_counts_go(db):
    moments = iter([10, 20, 60, 180])
    limiter = RateLimiter(lambda: next(moments))
    assert [limiter.count("ci", 1) for _ in range(4)] == [0, 40, 0, 0]
    assert [row.minute for row in RateCount.objects.all()] == [3]


def test_a_limit_of_zero_is_no_limit():
    assert RateLimiter().count("ci", 0) == 0


def test_a_second_process_finds_the_limit_used_up(install):
    installation = install()
    installation.run("manage", "migrate")
    code = (
        "from parity.services.rate_limits import RateLimiter\n"
        "limiter = RateLimiter(lambda: 0)\n"
        "print([limiter.count('ci', 3) for _ in range(2)])"
    )
    assert [installation.python(code) for _ in range(2)] == ["[0, 0]", "[0, 60]"]
