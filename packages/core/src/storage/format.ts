/** The storage format that `tables` describes. A storage refuses a database with a higher one. */
export const storageFormat = 2;
