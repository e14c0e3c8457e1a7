"""Redis, for what several machines share and can afford to lose: the cache, and pub/sub messages.

Values are signed, since they are unpickled: whoever can only write to Redis cannot run code here.
While Redis is unreachable, every call returns at once, as a miss.
"""

import asyncio
import hmac
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from redis.asyncio import BlockingConnectionPool, Redis
from redis.exceptions import RedisError

TIMEOUT = 1.0
_CHANNEL = "pared:news"
_SIGNATURE_BYTES = 32
_ERRORS = (RedisError, OSError)
_STORE_AND_TRIM = """
redis.call('SET', KEYS[1], ARGV[1], 'EX', 7 * 86400)
redis.call('RPUSH', KEYS[2], (#ARGV[1] + 300) .. ' ' .. KEYS[1])
local total = redis.call('INCRBY', KEYS[3], #ARGV[1] + 300)
while total > tonumber(ARGV[2]) do
    local size, key = string.match(redis.call('LPOP', KEYS[2]) or '', '(%d+) (.+)')
    if not size then return redis.call('DEL', KEYS[3]) end
    redis.call('DEL', key)
    total = redis.call('DECRBY', KEYS[3], size)
end
"""
log = logging.getLogger("pared")


class RedisBackend:
    def __init__(self, url: str, secret: str, cache_size: int) -> None:
        pool = BlockingConnectionPool.from_url(url, timeout=TIMEOUT, socket_timeout=TIMEOUT)
        self._redis, self._secret, self._size = Redis.from_pool(pool), secret.encode(), cache_size
        self._store = self._redis.register_script(_STORE_AND_TRIM)
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue(10_000)
        self._connected = False

    async def get(self, key: str) -> bytes | None:
        return self._verified(key, await self._try(lambda: self._redis.get(f"pared:{key}")) or b"")

    async def has(self, key: str) -> bool:
        return bool(await self._try(lambda: self._redis.exists(f"pared:{key}")))

    async def put(self, key: str, value: bytes) -> None:
        """The oldest entries are evicted to make room."""
        keys = [f"pared:{key}", "pared:cache-order", "pared:cache-bytes"]
        await self._try(lambda: self._store(keys, [self._signed(key, value), self._size]))

    async def drop(self, key: str) -> None:
        await self._try(lambda: self._redis.delete(f"pared:{key}"))

    def publish(self, message: bytes) -> None:
        if self._connected and not self._outbox.full():
            self._outbox.put_nowait(self._signed(_CHANNEL, message))

    async def run(self, receive: Callable[[bytes], None]) -> None:
        """Carries messages both ways until cancelled, and reconnects."""
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._send())
                tasks.create_task(self._listen(receive))
        finally:
            self._connected = False
            await self._redis.aclose()

    async def _send(self) -> None:
        while True:
            batch = self._redis.pipeline(transaction=False)
            batch.publish(_CHANNEL, await self._outbox.get())
            while not self._outbox.empty():
                batch.publish(_CHANNEL, self._outbox.get_nowait())
            await self._try(batch.execute)

    async def _listen(self, receive: Callable[[bytes], None]) -> None:
        warned = False
        while True:
            try:
                async with self._redis.pubsub() as subscription:
                    await subscription.subscribe(_CHANNEL)
                    # Each process hears its own report every second, so silence means that Redis hangs.
                    while message := await subscription.get_message(timeout=3 * TIMEOUT):
                        self._connected, warned = True, False
                        is_message = message["type"] == "message"
                        if is_message and (data := self._verified(_CHANNEL, message["data"])):
                            receive(data)
            except _ERRORS as error:
                if not warned:
                    log.warning("Redis is away (%s); this machine goes on alone", type(error).__name__)
                warned = True
            self._connected = False
            await asyncio.sleep(TIMEOUT)

    async def _try(self, call: Callable[[], Awaitable[Any]]) -> Any:
        try:
            return await call() if self._connected else None
        except _ERRORS:
            return None

    def _signed(self, key: str, value: bytes) -> bytes:
        return hmac.digest(self._secret + key.encode(), value, "sha256") + value

    def _verified(self, key: str, signed: bytes) -> bytes | None:
        value = signed[_SIGNATURE_BYTES:]
        return value if hmac.compare_digest(signed, self._signed(key, value)) else None
