from hsgcheck.cli import main

main()
