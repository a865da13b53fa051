"""`tfal new` and `tfal doctor`: the commands for those who write their own ops."""
