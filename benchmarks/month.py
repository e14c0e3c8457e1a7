"""Plays months in which users want five times the data plan.

python -m benchmarks.month
"""

from datetime import date

from monitor.costs import TYPICAL
from monitor.month_simulation import play_month
from monitor.plan import Plan
from monitor.policy import Policy, Side

PLAN, DEMAND, SEEDS = Plan(20 * 10**9, billing_day=15), 5, range(5)

if __name__ == "__main__":
    print("side, users, least and most of the plan used, least share of pages opened on the last day")
    for side in Side:
        pages = [[round(1e6 * cost) for cost in TYPICAL[side]]]
        for users in (1, 15, 200):
            policy = Policy(side=side, plan=PLAN)
            months = [play_month(pages, users, policy, DEMAND, date(2030, 1, 20), seed) for seed in SEEDS]
            used = [sum(day.used for day in days) / PLAN.size for days in months]
            opened = min(last.pages.total() / (last.pages.total() + last.refused) for *_, last in months)
            print(f"{side}, {users}, {min(used):.1%}, {max(used):.1%}, {opened:.0%}", flush=True)
