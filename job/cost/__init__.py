"""Minutes and money: the bill, the monthly cap, the floor, and what would lower them."""
