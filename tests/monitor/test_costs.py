import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.costs import TYPICAL, Costs
from monitor.policy import Side


def test_typical_costs_give_way_to_what_the_link_carried():
    costs = Costs(Side.CLIENT)
    assert costs.table() == list(TYPICAL[Side.CLIENT])
    for _ in range(1000):
        costs.learn(3, 100_000, 1)
        costs.learn(4, 90_000, 1)
    assert costs.table()[4] / costs.table()[3] == pytest.approx(0.9, abs=0.03)


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 10**9), st.integers(0, 500))), st.sampled_from(Side)
)
def test_costs_are_positive_and_never_rise_with_rank(seen, side):
    costs = Costs(side)
    for lesson in seen:
        costs.learn(*lesson)
    assert costs.table() == sorted(costs.table(), reverse=True)
    assert costs.table()[-1] > 0
