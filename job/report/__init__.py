"""What a run cost and what needs attention, as text. Nothing here touches the network, the disk or the clock."""
