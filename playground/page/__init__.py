"""The page's HTML, which is the same on a server and on a static site."""
