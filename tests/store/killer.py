"""Saves runs in two processes at a time and kills them at random, printing each id that was acknowledged."""

import os
import random
import signal
import sys
import time
from dataclasses import replace
from pathlib import Path

from kwcore import Linear, train
from kwcore.formats.source import Source
from kwcore.store.run import Recipe, Run, new_id
from kwcore.store.store import Store
from tests.reference import from_text


def say(word):
    os.write(1, f"{word}\n".encode())


def save(store, template):
    run_id = new_id()
    store.save(replace(template, id=run_id), {"data": Source("f", run_id.encode() * 1000)})
    say(run_id)


def start_saver(store, template):
    """Forked, so that a hundred of them cost no imports. It returns once one save has gone through."""
    ready, signal_ready = os.pipe()
    if child := os.fork():
        os.close(signal_ready)
        os.read(ready, 1)
        os.close(ready)
        return child
    try:
        save(store, template)
        os.close(signal_ready)
        for _ in range(1000):
            save(store, template)
    finally:
        os._exit(1)


def main(home):
    store, data = Store(home), from_text("0 1:1\n1 1:3\n")
    model = train(data, Linear())
    template = Run("", "owner", Recipe(model.kernel, model.settings), {}, data=data, model=model)
    template = replace(
        template,
        data_id=store.save(
            replace(template, id="first", files={}), {"data": Source("f", b"first" * 1000)}
        ).data_id,
    )
    chance = random.Random(0)
    for _ in range(50):
        savers = [start_saver(store, template) for _ in range(2)]
        for saver in savers:
            time.sleep(chance.uniform(0, 0.01))
            os.kill(saver, signal.SIGKILL)
            if os.WIFSIGNALED(os.waitpid(saver, 0)[1]):
                say("killed")
        if Path(f"{store.database.path}-journal").exists():
            say("mid-write")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
