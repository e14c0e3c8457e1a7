from pared.cli import main

main()
