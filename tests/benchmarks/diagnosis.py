"""Diagnosis of 300 faulty runs and 300 healthy ones: python -m tests.benchmarks.diagnosis"""

from tests.analysis.cases import HEALTHY, TROUBLED, playing, remedy_works, troubled_addresses, watch
from tests.benchmarks.report import Report


def main():
    report, right, cured, count = Report(), 0, 0, 0
    for cause, addresses in TROUBLED.items():
        for address in troubled_addresses(cause, -(-28 // len(addresses))):
            player = playing(address)
            hint = watch(player)
            count += 1
            if hint and hint["cause"] == cause:
                right += 1
                cured += remedy_works(player, cause)
    report.at_least(f"right, of {count} faulty runs", 100 * right / count, 90, "%")
    report.at_least("of those, cured by the remedy", 100 * cured / right, 90, "%")
    healthy = [f"{address}&seed={seed}" for address in HEALTHY for seed in range(25)]
    alarms = [address for address in healthy if watch(playing(address))]
    report.at_most(
        f"false alarms, of {len(healthy)} healthy runs", 100 * len(alarms) / len(healthy), 1.99, "%"
    )
    print(*alarms, sep="\n")
    report.finish()


if __name__ == "__main__":
    main()
