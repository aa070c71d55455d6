from anydocs.cli import main

main()
