"""A Prefect server on a free loopback port, run as a script.

It prints its port when it is ready, and stops when its standard input closes. It therefore
never outlives the process that started it, however that one ends.
"""

import os
import socket
import sys
import threading

import uvicorn
from prefect.server.api.server import create_app


class _Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        print(self.servers[0].sockets[0].getsockname()[1], flush=True)

    def stop_with_input(self) -> None:
        sys.stdin.read()
        self.should_exit = True


if __name__ == "__main__":
    app = create_app(ephemeral=True, final=True)
    server = _Server(uvicorn.Config(app, "127.0.0.1", 0, log_level="error", lifespan="on"))
    threading.Thread(target=server.stop_with_input, daemon=True).start()
    server.run()
    os._exit(0)  # everything is saved, and unloading Prefect's modules takes a second
