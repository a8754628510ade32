"""A loopback proxy that delays everything, in both directions, and may narrow the way back."""

import asyncio
import threading
from contextlib import contextmanager, suppress
from math import inf


@contextmanager
def slow_link(port, round_trip, bits_per_second=inf):
    """Yields the URL at which the server on `port` seems this many seconds away.

    Connections share the bandwidth, and each spends one round trip on its handshake.
    """
    loop = asyncio.new_event_loop()
    free_at = 0

    async def carry(reader, writer, rate):
        nonlocal free_at
        with suppress(OSError):
            while data := await reader.read(int(min(1 << 20, rate / 8 * 0.01))):
                if rate < inf:
                    # A sleep that ran over must not leave the line idle.
                    free_at = max(free_at, loop.time() - 0.005) + 8 * len(data) / rate
                    await asyncio.sleep(free_at - loop.time())
                loop.call_later(round_trip / 2, writer.write, data)
        loop.call_later(round_trip / 2, writer.close)

    async def connect(reader, writer):
        await asyncio.sleep(round_trip)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(
            carry(reader, far_writer, inf), carry(far_reader, writer, bits_per_second)
        )

    loop.set_exception_handler(lambda *_: None)  # Connections are simply dropped at the end.
    threading.Thread(target=loop.run_forever, daemon=True).start()
    starting = asyncio.start_server(connect, "127.0.0.1", 0)
    server = asyncio.run_coroutine_threadsafe(starting, loop).result()
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
    finally:
        loop.call_soon_threadsafe(server.close)
