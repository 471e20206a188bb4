"""What a study costs once it has run: python benchmarks/reruns.py"""

import logging
import subprocess
import sys
import time

import geopandas as gpd
from cases import OUT
from inputs import DATA
from speed import COMMAND, WATCHER, clear

import bluegreen as bg

STUDIES = DATA.parent / "studies"


def cpu_of_run(study):
    line = [sys.executable, "-S", "-c", WATCHER, *COMMAND, "run", study, "--out", OUT]
    return float(subprocess.run(line, capture_output=True, text=True, check=True).stdout.split()[0])


def seconds(call, *given):
    start = time.perf_counter()
    call(*given)
    return time.perf_counter() - start


def main():
    print("| Study | First run, CPU s | Rerun, CPU s | Rerun / first | The same from Python |\n" + "| --- " * 5 + "|")
    for name in ("plum_island", "pucallpa", "philadelphia"):
        path = STUDIES / f"{name}.toml"
        clear()
        first_call = seconds(bg.run_study, path, OUT)
        second_call = seconds(bg.run_study, path, OUT)
        clear()
        first = cpu_of_run(path)
        again = cpu_of_run(path)
        print(f"| {name} | {first:.1f} | {again:.1f} | {again / first:.2f} | {second_call / first_call:.2f} |")
    plan = gpd.read_file(OUT / "design" / "plan.gpkg")
    study = bg.Study(STUDIES / "philadelphia.toml")
    questions = {
        "The first grades, which place the residents": study.index,
        "Other weights": study.changed(index={"weights": "equal"}).index,
        "The first drawn plan": lambda: study.compare(plan[:1]),
        "Another plan of one site": lambda: study.compare(plan[1:2]),
        f"A plan of {len(plan)} lots": lambda: study.compare(plan),
    }
    print("\n| Question | Seconds |\n| --- | --- |")
    for name, question in questions.items():
        print(f"| {name} | {seconds(question):.2f} |")


if __name__ == "__main__":
    logging.disable()
    main()
