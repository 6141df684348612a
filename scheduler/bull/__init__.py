"""The transport through BullMQ on Redis. Only a scheduler with a `queue_url` imports it."""
