from topictide.cli import main

main()
