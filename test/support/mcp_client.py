"""Relays JSON lines to Python's MCP client: first the server to start, then one tool call a line."""

import asyncio
import json
import sys
from typing import Any

from mcp import Client, StdioServerParameters


async def call(client: Client, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    messages: list[str | None] = []

    async def note(progress: float, total: float | None, message: str | None) -> None:
        messages.append(message)

    result = await client.call_tool(name, arguments, progress_callback=note)
    return {"result": result.model_dump(mode="json", by_alias=True), "progress": messages}


async def main() -> None:
    async with Client(StdioServerParameters(**json.loads(input()))) as client:
        print(json.dumps(client.protocol_version), flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            print(json.dumps(await call(client, **json.loads(line))), flush=True)


asyncio.run(main())
