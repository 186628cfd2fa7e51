"""The HTTP server: a thin layer over the library. docs/server.md is its manual.

request -> guard -> app, which checks it by schemas and limits -> a thread -> the library
"""
