"""The `playground` command."""

import argparse
import io
import logging
import os
import shlex
import signal
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from playground.cli.flags import (
    Parser,
    fetch_parser,
    mark_parser,
    predict_parser,
    site_parser,
    train_parser,
    whole,
)
from playground.errors import DivergedError, InputError
from playground.reach import is_loopback
from playground.server.hosting import Hosting

if TYPE_CHECKING:
    from playground.server.tunnel import Tunnel

DEFAULT_PORT = 8000


def _parser() -> Parser:
    parser = Parser(
        prog="playground",
        description="Serve the neural-network playground, and open its page.",
        epilog="See also: playground train, predict, fetch, mark and site. Each has a --help.",
    )
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="a table, a folder or zip file of images, or a saved network to open",
    )
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="where to listen; 0.0.0.0 serves your local network (default: this computer only)",
    )
    parser.add_argument(
        "--port",
        type=whole("port number", 0, 65535),
        default=os.environ.get("PORT") or None,
        help=f"the port (default: $PORT, or else the first free one from {DEFAULT_PORT})",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open the page")
    hosting = parser.add_argument_group("hosting")
    hosting.add_argument(
        "--share",
        action="store_true",
        help="get a public link that lasts until you stop; it needs the program cloudflared",
    )
    hosting.add_argument(
        "--public-url",
        metavar="URL",
        default=os.environ.get("PUBLIC_URL") or None,
        help="the address at which a tunnel or proxy shows this server (default: $PUBLIC_URL)",
    )
    hosting.add_argument(
        "--trusted-proxies",
        metavar="N",
        type=whole("number", 0, 9),
        default=os.environ.get("TRUSTED_PROXIES") or 0,
        help="believe this many proxies' X-Forwarded headers (default: $TRUSTED_PROXIES, or 0)",
    )
    hosting.add_argument(
        "--production", action="store_true", help="serve with gunicorn (not on Windows)"
    )
    hosting.add_argument(
        "--workers",
        metavar="N",
        type=whole("number", 1, 256),
        default=1,
        help="processes for --production; more than one needs $REDIS_URL (default: 1)",
    )
    return parser


def _file_for_page(path: str) -> tuple[str, bytes]:
    from playground.data.pictures.folders import files_below, packed
    from playground.data.tables.choices import TableLimits
    from playground.formats.files import file_or_folder, name_of

    given, limits = file_or_folder(path), TableLimits()
    data = given if isinstance(given, bytes) else packed(files_below(given, limits), limits)
    return name_of(path), data


def _serve(options: argparse.Namespace, tunnel: Tunnel | None) -> None:
    hosting = Hosting(
        options.host,
        options.public_url,
        options.trusted_proxies,
        options.production,
        options.workers,
    )
    if hosting.production and sys.platform == "win32":
        raise InputError("--production uses gunicorn, which does not run on Windows.")

    if tunnel and (hosting.public_url or hosting.trusted_proxies or not is_loopback(hosting.host)):
        raise InputError(
            "--share makes the only way in, so it cannot go with --host, --public-url or "
            "--trusted-proxies, or with their variables."
        )
    if options.file and hosting.production:
        raise InputError("--production opens no page, so it takes no file.")

    from playground.server.listener import Listener

    file = options.file and _file_for_page(options.file)
    # A tunnel or proxy points at one port, so then it must not move.
    may_move = options.port is None and not (hosting.production or hosting.public_url)
    port = DEFAULT_PORT if options.port is None else options.port
    listener = Listener(hosting, port, may_move=may_move)
    if tunnel:
        hosting = replace(hosting, public_url=tunnel.open(listener.url), trusted_proxies=1)
    if hosting.production:
        from playground.server import production

        production.serve(hosting, listener)
    else:
        from playground.server import local

        local.serve(hosting, listener, file, open_browser=not options.no_browser)


def _start_server(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    tunnel = None
    if options.share:
        from playground.server.tunnel import Tunnel

        tunnel = Tunnel()

    def stop(*_: object) -> None:
        """Pages hold their own snapshots, and an orderly exit would wait for the compiler."""
        if tunnel:
            tunnel.close()
        os._exit(0)

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    if tunnel and sys.platform != "win32":
        signal.signal(signal.SIGHUP, stop)  # Its terminal has been closed.
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("playground").setLevel(logging.INFO)
    try:
        _serve(options, tunnel)
    finally:
        if tunnel:
            tunnel.close()
    return 0


def _write_site(options: argparse.Namespace) -> int:
    from playground.site.build import write_site
    from playground.site.first_run import added_lessons, first_run

    folder = Path(options.folder).expanduser()
    lessons, say = added_lessons(options.lesson), partial(print, flush=True)
    write_site(folder, first_run(options.open, lessons), say, lessons=lessons, force=options.force)
    print(f"The site is in {folder}. Put that folder on any web host.")
    print(f"To try it here, run: python -m http.server --directory {shlex.quote(str(folder))}")
    return 0


def _run(arguments: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Names and QR codes may be beyond a console.
        sys.stdout.reconfigure(errors="backslashreplace")
    parsers = {
        "train": train_parser,
        "predict": predict_parser,
        "fetch": fetch_parser,
        "mark": mark_parser,
        "site": site_parser,
    }
    if not arguments or arguments[0] not in parsers:
        return _start_server(arguments)
    options = parsers[arguments[0]]().parse_args(arguments[1:])
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    if arguments[0] == "site":
        return _write_site(options)
    if arguments[0] == "fetch":
        from playground.data.pictures.downloads import fetch

        print(f"The pictures are in {fetch(options.name, options.mirror)}.")
        print(f"Choose them under More data, or open #data={options.name}.")
        return 0
    if arguments[0] == "mark":
        from playground.cli.marking import mark

        return mark(options)

    from playground.cli import commands

    return commands.train(options) if arguments[0] == "train" else commands.predict(options)


def main() -> None:
    # Reshaping solves only small systems, which BLAS's threads slow down. Set before NumPy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        sys.exit(_run(sys.argv[1:]))
    except (InputError, DivergedError) as error:
        sys.exit(f"playground: {error}")
