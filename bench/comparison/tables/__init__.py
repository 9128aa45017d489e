"""Many tables in one call, and the steps that train them, against FBGEMM's table-batched modules."""
