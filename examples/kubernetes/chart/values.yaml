text: Welcome
