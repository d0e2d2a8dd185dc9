"""Usage: python3 celery_app.py PORT MODE. Prints "ready" when the workload has reached its steady state."""

import os
import sys
import threading
import time
import uuid

from celery import Celery

port, mode = sys.argv[1:]
url = f"redis://127.0.0.1:{port}"
app = Celery("reports", broker=url, backend=url)
app.conf.update(worker_redirect_stdouts=False, result_expires=None if mode == "retain-results" else 3600)


@app.task(name="render")
def render_report(payload):
    return len(payload)


def produce_tasks():
    render_report.delay("r").get()
    os.write(1, b"ready\n")
    while True:
        render_report.delay("r").forget()
        time.sleep(0.05)


if mode == "steady":
    threading.Thread(target=produce_tasks, daemon=True).start()
    app.worker_main(["worker", "--pool=solo", "--without-mingle", "--without-gossip"])
elif mode == "backlog":
    for _ in range(400):
        render_report.apply_async(["r" * 40_000], ignore_result=True)
else:
    for _ in range(1_000):
        app.backend.mark_as_done(str(uuid.uuid4()), "r" * 16_000)
print("ready")
