"""Bytes in, plain data out. Nothing here touches the network, the disk or the clock."""
