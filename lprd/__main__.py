from lprd.cli import main

main()
