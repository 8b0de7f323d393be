import subprocess
import sys
import time


def best_time(action, repeats):
    """The least of several timings, and the action's last outcome."""
    times = []
    for _ in range(repeats):
        time.sleep(0.15)  # lets the last action's BLAS threads stop spinning
        started = time.perf_counter()
        outcome = action()
        times.append(time.perf_counter() - started)
    return min(times), outcome


def row(name, figure, detail=""):
    print(f"{name:<62} {figure:<16} {detail}", flush=True)


def run_process(*words):
    """The seconds, the peak memory in bytes and the output of a Python process."""
    # A child starts with its parent's peak, so a small go-between starts it and reads the figure.
    between = (
        "import resource, subprocess, sys, time; t = time.perf_counter(); subprocess.run(sys.argv[1:], "
        "check=True); print(time.perf_counter() - t, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run(
        [sys.executable, "-c", between, sys.executable, *map(str, words)], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    output, _, figures = done.stdout.rstrip().rpartition("\n")
    seconds, peak = map(float, figures.split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024), output
