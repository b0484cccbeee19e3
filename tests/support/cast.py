"""The fixed cast of tenants, staff and subjects that tests share."""
