package schema

// OrNull shows a zero value as JSON's null.
func OrNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// OrZero undoes OrNull.
func OrZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// OrEmpty is a copy of items that is [] in JSON where they would be null.
func OrEmpty[T any](items []T) []T { return append([]T{}, items...) }
