module bloomwire

go 1.24
