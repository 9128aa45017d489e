"""One model of many tables, trained by strew and by its peers."""
