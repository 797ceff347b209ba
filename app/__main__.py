from pokerzoo.cli import main

main()
