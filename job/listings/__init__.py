"""What does this source list now? `discovery.find_listing` answers, with one module for each way of listing."""
