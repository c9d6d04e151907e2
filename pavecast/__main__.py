from pavecast.cli import main

main()
