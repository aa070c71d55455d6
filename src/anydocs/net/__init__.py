"""HTTP, proxies, deadlines and the secrets in URLs. This file imports nothing, as httpx is slow to load."""
