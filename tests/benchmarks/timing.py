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
