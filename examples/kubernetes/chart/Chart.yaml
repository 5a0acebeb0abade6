apiVersion: v2
name: banner
description: The text that the site shows above each page.
version: 0.1.0
