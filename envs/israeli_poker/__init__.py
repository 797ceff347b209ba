"""Israeli Poker: two players place cards into five facing hands."""
