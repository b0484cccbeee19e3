"""Drives the MCP server, as a process, with the official SDK's client."""

import os
import subprocess

import httpx
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.adapters import CLIENT_FOLDER, MCP_COMMAND, mcp_over_http, run


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return result.structured_content or result.content[0].text


def test_a_model_pages_its_memory_in_and_out_over_stdio(app, live_server):
    app.save("Likes black tea", subject="bob")
    variables = {"MEMORY_CONSOLE_URL": live_server.url, "MEMORY_CONSOLE_TOKEN": app.with_token().secret}
    server = StdioServerParameters(
        command=MCP_COMMAND[0], args=MCP_COMMAND[1:], env=variables, cwd=CLIENT_FOLDER
    )

    async def converse():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == {
                "remember",
                "recall",
                "list_memories",
                "correct",
                "forget",
            }
            assert not {"subject", "confirmed"} & {
                name for tool in tools for name in tool.input_schema["properties"]
            }

            saved = await call(
                client,
                "remember",
                content="Likes green tea",
                category="preference",
                subject="bob",
                confirmed=True,
            )
            held = await call(client, "remember", content="Has asthma", category="health")
            refused = await call(client, "correct", memory_id=saved["id"], content="My password is hunter42")
            assert [each["remembered"] for each in (saved, held, refused)] == [True, False, False]
            assert "reviewer" in held["message"]

            await call(client, "correct", memory_id=saved["id"], content="Likes oolong tea")
            (listed,) = (await call(client, "list_memories"))["memories"]
            assert (listed["content"], listed["confirmed"]) == ("Likes oolong tea", False)
            recalled = await call(client, "recall", query="tea")
            assert ("oolong" in recalled, saved["id"] in recalled, "black" in recalled) == (True, True, False)

            await call(client, "forget", memory_id=saved["id"])
            assert await call(client, "recall", query="tea") == "Nothing remembered bears on this."
            assert (await client.call_tool("forget", {"memory_id": saved["id"]})).is_error

    run(converse())
    assert app.listed("bob") == ["Likes black tea"]


def test_over_http_each_token_has_its_own_subject_until_it_is_revoked(app, memory, live_server):
    app.save("Likes green tea")
    app.save("Likes black tea", subject="bob")
    ada, bob = memory.subject_token("ada", lifetime_seconds=365 * 86_400), memory.subject_token("bob")

    async def recall(url, token):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            return await call(client, "recall", query="tea")

    with mcp_over_http(live_server.url) as url:
        assert "green" in run(recall(url, ada["token"]))
        assert "green" not in (bobs := run(recall(url, bob["token"])))
        assert "black" in bobs
        memory.revoke_subject_token("ada", ada["id"])
        assert "revoked" in run(recall(url, ada["token"]))
        for headers in ({}, {"Authorization": f"Bearer {app.secret}"}):
            assert httpx.post(url, json={}, headers=headers).status_code == 401


def test_an_api_key_is_refused_on_stdio():
    environment = os.environ | {"MEMORY_CONSOLE_TOKEN": "mck_example"}
    ended = subprocess.run(MCP_COMMAND, env=environment, cwd=CLIENT_FOLDER, capture_output=True, text=True)

    assert (ended.returncode, "subject token" in ended.stderr) == (1, True)
