"""Builds the parts of one proxy process from the settings, and takes them down again."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from sqlalchemy.exc import SQLAlchemyError

from monitor.background import BackgroundTasks, Work, every
from monitor.governor import Governor
from monitor.policy import Side
from monitor.rationing import NOBODY, Access
from pared.commands.data_dir import (
    compiled_lists,
    database_faults,
    open_authority,
    open_database,
    vocabularies,
)
from pared.config import Config
from pared.errors import CommandError
from pared.link.far_end import FarEnd, account_of
from pared.link.fetcher import LinkFetcher
from pared.link.near_cache import NearCache
from pared.link.near_end import ITSELF
from pared.net.browser import Browser
from pared.net.client import open_client
from pared.net.neighbours import hardware_address
from pared.net.pools import ConnectionPools
from pared.pipeline.budget import BodyBudget
from pared.pipeline.core import Pipeline
from pared.pipeline.fetcher import Fetcher, OriginFetcher
from pared.pipeline.list_downloads import ListDownloads
from pared.pipeline.video.fetcher import RecodingFetcher
from pared.pipeline.video.where import Recoding
from pared.portal.components import Components
from pared.portal.controls import Controls
from pared.portal.pair_status import PairStatus
from pared.services import registry
from pared.storage import documents
from pared.storage.cache import Cache
from pared.storage.cache_keys import CacheKeys
from pared.storage.claims import Claims
from pared.storage.disk_cache import DiskBackend
from pared.storage.ttl_store import SharedTtlStore
from pared.users.accounts import Accounts
from pared.users.consent import Consents
from pared.users.interception import Interception
from pared.users.open_pages import OpenPages
from pared.users.preference_store import PreferenceStore
from pared.users.screens import Screens
from pared_cli.list_upkeep import ListsInUse
from pared_cli.listening import own_names
from pared_cli.pairing import invitation_in_force, near_end, status_reports
from pared_cli.pubsub import ProcessGroup, PubSub
from pared_cli.traffic_monitor import make_governor

UPKEEP_SECONDS = 2
"""How often the files that can be made again are looked at."""
DUE_LISTS_SECONDS = 3600


@asynccontextmanager
async def open_components(config: Config, group: ProcessGroup) -> AsyncIterator[Components]:
    async with AsyncExitStack() as stack:
        tasks = BackgroundTasks()

        async def start(name: str, work: Work) -> None:
            await stack.enter_async_context(tasks.running(name, work))

        # The cache comes first, since on a full disk it gives back the space that the rest needs.
        size = config.cache_size or 0
        disk = DiskBackend(config.data_dir / "cache", 0 if config.redis_url else size)
        database, ttl_store, direct = open_database(config), SharedTtlStore(), config.make_route()
        stack.callback(database.close)
        stack.enter_context(database_faults(config))
        authority = open_authority(config, database)
        await start("database-watch", database.watch)
        if invitation := invitation_in_force(config, database):
            config = config.model_copy(update={"cap_side": Side.ORIGIN})
        lists = ListsInUse(config)
        ads, governor = compiled_lists(config), make_governor(config, measures=group.index == 0)
        stack.callback(governor.close)
        pair_status = PairStatus()
        if config.redis_url is None:
            cache = Cache(disk if size else None, size)
            PubSub(group, None, cache, ttl_store, governor, pair_status)
        else:
            from pared.storage.redis_backend import RedisBackend

            shared = RedisBackend(config.redis_url, database.call(documents.secret, "redis"), size)
            cache = Cache(shared, size)
            pubsub = PubSub(group, shared.publish, cache, ttl_store, governor, pair_status)
            await start("redis", partial(shared.run, pubsub.receive_remote))
        cache.claims, cache.keys = Claims(config.data_dir / "fetches.lock"), CacheKeys(database, ttl_store)
        try:
            controls = Controls(governor, database, config.ladder, config)
        except ValueError as error:
            raise CommandError(str(error)) from None
        stack.push_async_callback(_save, controls)
        await start("controller", governor.run)
        await start("controls", controls.run)
        await start("cache", every(UPKEEP_SECONDS, disk.tidy))
        blocker = lists.begin(ads)
        await start("authority", every(UPKEEP_SECONDS, partial(asyncio.to_thread, authority.refresh)))

        def meter(size: int) -> None:
            governor.count(ITSELF, Side.ORIGIN, size)

        link, route = None, direct
        if invitation:
            link, route = await stack.enter_async_context(
                near_end(invitation, database, governor, direct, tasks)
            )
        client, browser = open_client(route, meter=meter), Browser(route, config.chromium, meter=meter)
        stack.push_async_callback(browser.close)
        stack.push_async_callback(client.aclose)
        is_slow = config.counted_side is Side.ORIGIN
        pipeline = Pipeline(cache, ads, client, browser, vocabularies(config), origins_are_slow=is_slow)
        stack.push_async_callback(pipeline.close)
        await start("filter-lists", every(UPKEEP_SECONDS, partial(lists.follow, pipeline)))
        if config.refresh_lists and group.index == 0:
            downloads = ListDownloads(config.data_dir, route, meter)
            await start("list-refresh", every(DUE_LISTS_SECONDS, partial(_refresh, downloads, governor)))
        pools = ConnectionPools(
            direct, lambda user, size: governor.count(account_of(user), Side.ORIGIN, size)
        )
        stack.push_async_callback(pools.close)
        budget = BodyBudget()
        pipeline.recoding = Recoding(is_beyond_link=config.counted_side is Side.CLIENT)
        recoding = RecodingFetcher(OriginFetcher(pools, pipeline, budget), cache, pipeline.recoding)
        stack.push_async_callback(recoding.close)
        fetcher: Fetcher = recoding
        far_end = FarEnd(database, fetcher, direct, governor, pipeline.pages)
        stack.push_async_callback(far_end.close)
        await start("near-ends", every(UPKEEP_SECONDS, far_end.watch))
        await start("pair-status", status_reports(pair_status, link, far_end))
        if link:
            fetcher = LinkFetcher(link, NearCache(cache), fetcher)
            stack.push_async_callback(fetcher.close)
        else:
            await pipeline.pages.warm()
        preferences = PreferenceStore(database, ttl_store)
        interception = Interception(config.https, config.never_intercept, database, ttl_store)
        yield Components(
            tasks=tasks,
            export_user_data=registry.export_user_data,
            erase_user_data=registry.erase_user_data,
            data_dir=config.data_dir,
            level=config.level,
            ladder=config.ladder,
            names=own_names(config),
            wireguard=config.wireguard,
            secret=database.call(documents.secret, "portal"),
            database=database,
            ttl_store=ttl_store,
            route=route,
            client=client,
            browser=browser,
            governor=governor,
            controls=controls,
            authority=authority,
            accounts=Accounts(database, ttl_store),
            preferences=preferences,
            open_pages=OpenPages(ttl_store, cache),
            screens=Screens(database, ttl_store),
            interception=interception,
            consents=Consents(
                preferences,
                interception,
                database,
                ttl_store,
                None if config.trusted_proxy else hardware_address,
            ),
            blocker=blocker,
            pipeline=pipeline,
            fetcher=fetcher,
            link=link,
            far_end=far_end,
            pair_status=pair_status,
            budget=budget,
        )


async def _refresh(downloads: ListDownloads, governor: Governor) -> None:
    if governor.access(NOBODY) is Access.ALL:
        await downloads.refresh()


async def _save(controls: Controls) -> None:
    with suppress(SQLAlchemyError):
        await controls.save()
