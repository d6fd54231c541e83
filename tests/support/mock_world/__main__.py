from aiohttp import web

from tests.support.mock_world.server import World, parse_options

world = World(parse_options())
web.run_app(world.app(), host="127.0.0.1", port=world.args.port, handler_cancellation=True)
