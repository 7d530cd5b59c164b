"""A turn's path: `supervisor` > `session` > `partition` > `intake` > `window` > `transaction`."""
