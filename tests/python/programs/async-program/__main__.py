"""A program that uses asyncio's tasks, queues, locks and timeouts."""

import asyncio

import pulumi
import pulumi_aws as aws


async def find_zones():
    return (await aws.get_availability_zones()).names


async def declare_subnets():
    zones = asyncio.Queue()
    limit = asyncio.Semaphore(2)

    async def declare():
        async with limit:
            zone = await zones.get()
            await asyncio.sleep(0.002)
            return aws.ec2.Subnet(zone, vpc_id="vpc-0a1b", availability_zone=zone).id

    workers = [asyncio.create_task(declare()) for _ in range(3)]
    for zone in await asyncio.wait_for(find_zones(), timeout=600):
        await zones.put(zone)
    return await asyncio.gather(*workers)


async def approval():
    try:
        return await asyncio.wait_for(asyncio.Event().wait(), timeout=0.005)
    except asyncio.TimeoutError:
        return "nobody answered"


async def in_a_thread():
    return await asyncio.to_thread(sum, range(10))


pulumi.export("subnets", declare_subnets())
pulumi.export("approval", approval())
pulumi.export("total", pulumi.Output.from_input(in_a_thread()))
